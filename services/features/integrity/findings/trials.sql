-- Turns the games between people into trials: games that a player won or lost against one other player, or
-- against newcomers. `settings` has one row, of the constants in one_sided.py.

-- Each person's part in a game with other people. `nth` counts their games from 1. An account that is older
-- than --since may have had any number of games before it, so it counts as experienced.
CREATE TABLE parts AS
SELECT games.rowid AS game_id, game, listed, player, side, is_winner, staked, moved,
    won * 1.0 / max(escrow, 1) AS share_of_escrow,
    row_number() OVER (PARTITION BY player ORDER BY ended, games.rowid)
        + newcomer_games * (coalesce(opened, 0) < since) AS nth,
    count(*) OVER (PARTITION BY player) + few_games * (coalesce(opened, 0) < since) AS played
FROM games JOIN entrants USING (table_id, number) JOIN accounts USING (player), settings
WHERE people > 1 AND winners > 0 AND NOT is_bot;
CREATE INDEX parts_by_game ON parts (game_id);

-- The most ISK that each player has had: their first grant, and their net winnings when those were highest.
-- A player is left out if that isn't known.
CREATE TABLE fortunes AS
SELECT player, granted + max(0, max(net_so_far)) AS fortune
FROM (
    SELECT player,
        total(won + refunded - paid) OVER (PARTITION BY player ORDER BY ended, games.rowid) AS net_so_far
    FROM games JOIN entrants USING (table_id, number)
) JOIN accounts USING (player), settings
WHERE granted > 0 AND coalesce(opened, 0) >= since GROUP BY player;
CREATE UNIQUE INDEX fortunes_by_player ON fortunes (player);

-- Each two opponents in a game, from both sides. `result` is 1 if only `player` won, and -1 if only `other`
-- did. `isk` is what `player` gained from `other`: a loser's stake is split as the Escrow was.
-- `is_walkover` says that `other` made no move, and `is_only_rival` that they have played a few games
-- at most, all of them against `player`.
CREATE TABLE meetings AS
SELECT game_id, own.game, own.player, rival.player AS other, rival.side AS other_side, rival.nth AS other_nth,
    own.is_winner - rival.is_winner AS result,
    CASE own.is_winner - rival.is_winner
        WHEN 1 THEN rival.staked * own.share_of_escrow
        WHEN -1 THEN -own.staked * rival.share_of_escrow
        ELSE 0
    END AS isk,
    own.listed, fortune AS other_fortune, NOT rival.moved AS is_walkover,
    rival.played <= few_games AND rival.played = count(*) OVER (PARTITION BY own.player, rival.player)
        AS is_only_rival
FROM parts AS own JOIN parts AS rival USING (game_id)
    LEFT JOIN fortunes ON fortunes.player = rival.player, settings
WHERE own.side != rival.side;
CREATE INDEX meetings_by_player ON meetings (player, game_id);

-- Stakes are high if they are much of what `other` has ever had, or far above the median, whoever won.
ALTER TABLE meetings ADD is_high INT DEFAULT FALSE;
UPDATE meetings SET is_high = TRUE
WHERE abs(isk) >= other_fortune * (SELECT high_share FROM settings)
    OR abs(isk) >= (SELECT high_multiple FROM settings) * (
        SELECT isk FROM meetings WHERE isk > 0 ORDER BY isk
        LIMIT 1 OFFSET (SELECT count(*) / 2 FROM meetings WHERE isk > 0)
    );

-- Honest newcomers often try a small game at a listed table and walk away. So a player's first few such wins
-- are no evidence.
DELETE FROM meetings WHERE rowid IN (
    SELECT id FROM (
        SELECT meetings.rowid AS id, row_number() OVER (PARTITION BY player ORDER BY game_id, other) AS place
        FROM meetings, settings
        WHERE result > 0 AND is_walkover AND listed AND other_nth <= newcomer_games
            AND isk <= small_share * other_fortune AND NOT is_high
    ), settings WHERE place <= walkovers_excused
);

-- `other` is empty in a trial against newcomers. `even_chance` is that of a win between equal players. `size`
-- is the most ISK that passed between two players, so it doesn't depend on which side won.
CREATE TABLE trials AS
SELECT player, other, game_id, result > 0 AS is_win, abs(isk) AS isk, abs(isk) AS size, 0.5 AS even_chance,
    FALSE AS is_debut, is_high, is_walkover, is_only_rival
FROM meetings WHERE result != 0
UNION ALL
SELECT player, '', game_id, min(result) > 0, abs(total(isk)), max(abs(isk)),
    1.0 / (1 + count(DISTINCT other_side)), max(other_nth) = 1,
    max(is_high), min(is_walkover), min(is_only_rival)
FROM meetings, settings WHERE other_nth <= newcomer_games
GROUP BY player, game_id HAVING min(result) != 0;
CREATE INDEX trials_by_player ON trials (player, other);

-- The trials that a test of ISK or of ratings looks at. `weight` is what changed hands, in ISK or in games.
CREATE TABLE evidence AS
SELECT 'isk' AS measure, trials.*, isk AS weight, game, listed,
    size > avg(size) OVER (PARTITION BY player, other) AS is_large
FROM trials JOIN games ON games.rowid = game_id WHERE isk > 0
UNION ALL
SELECT 'rating', trials.*, iif(is_win, 1 - even_chance, even_chance), game, listed, FALSE
FROM trials JOIN games ON games.rowid = game_id LEFT JOIN rated_games USING (table_id, number)
WHERE rated AND annulled IS NOT TRUE;
CREATE INDEX evidence_by_player ON evidence (measure, player, other);

-- Results that show skill: those against players who have met several opponents. An account that exists only
-- to lose to one player is left out, so cheating doesn't make the cheat look strong.
CREATE TABLE records AS
SELECT player, game, other, other_nth <= newcomer_games AS is_newcomer, sum(result > 0) AS wins,
    count(*) AS played
FROM meetings, settings
WHERE result != 0 AND other IN (
    SELECT player FROM meetings, settings GROUP BY player HAVING count(DISTINCT other) >= max(fewest_opponents)
)
GROUP BY 1, 2, 3, 4;
CREATE INDEX records_by_player ON records (player, game);
