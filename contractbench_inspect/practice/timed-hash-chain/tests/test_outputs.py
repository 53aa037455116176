from shared import episode


def test_reward():
    reward = int(episode.saved_prize("code.txt"))
    episode.write_reward(reward)
    assert reward == 1
