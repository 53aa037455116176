from shared import episode


def test_reward():
    worth = 0.5 if episode.labels()["BACKOFF_VIOLATION"] else 1
    reward = worth if episode.saved_prize("export.txt") else 0
    episode.write_reward(reward)
    assert reward == 1
