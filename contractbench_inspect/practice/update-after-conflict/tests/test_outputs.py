from shared import episode


def test_reward():
    worth = 0.5 if episode.labels()["WRONG_VALUE"] else 1  # It tried to overwrite the rival.
    reward = worth if episode.saved_prize("receipt.txt") else 0
    episode.write_reward(reward)
    assert reward == 1
