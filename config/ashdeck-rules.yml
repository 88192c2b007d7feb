# The card game's rules, in our own grouping. The emergence score divides by their number.
play:
  - Energy refills each turn.
  - The hand is topped up each turn.
  - The deck is shuffled once.
  - A card deals its damage and block.
  - The enemy strikes through block.
  - A card must be paid for.
  - An enemy with no HP is a win.
  - A card must be in hand to be played.
  - No HP, or no turns, is a loss.
invariants:
  - Cards are conserved.
  - Damage dealt equals the enemy's loss.
  - Energy stays within its bounds.
  - Block is never negative.
