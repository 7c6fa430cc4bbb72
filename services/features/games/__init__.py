"""The games on offer: their stakes, bots, rules calculators and deck readers."""
