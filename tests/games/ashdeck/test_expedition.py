from ashcore.games.ashdeck.expedition import expedition
from tests.games.reference import GAME


def test_reference_expedition():
    run = expedition(GAME)
    won = [fight for fight in run.fights if fight.outcome == "won"]
    assert [fight.seed for fight in run.fights] == list(range(900, 916))
    assert [fight.enemy_hp for fight in run.fights] == list(range(50, 114, 4))
    assert (len(won), sum(fight.cards_played for fight in won)) == (8, 82)
    assert sum(fight.cards_played for fight in run.fights) == 177
    assert sum(fight.rejected for fight in run.fights[:10]) == 137 - 2 * 40
    assert (run.gold, run.hp, run.fights[9].hp) == (96, 28, 52)


def test_it_ends_when_hp_reaches_zero():
    run = expedition(GAME.with_params({"punishHp": 25}))
    assert [fight.hp for fight in run.fights[7:]] == [60, 35, 10, 0]


def test_length_step_and_one_seed_for_all():
    run = expedition(GAME, 7, fights=3, step=10)
    assert [(fight.seed, fight.enemy_hp) for fight in run.fights] == [(7, 50), (7, 60), (7, 70)]


def test_the_enemy_may_outgrow_the_largest_valid_value():
    assert expedition(GAME.with_params({"enemyHp": 10**9})).gold == 0


def test_digest_covers_fights_gold_and_hp():
    changes = [{}, {"enemyAttack": 5}, {"rewardGold": 13}, {"punishHp": 5}]
    assert len({expedition(GAME.with_params(change)).digest for change in changes}) == 4
