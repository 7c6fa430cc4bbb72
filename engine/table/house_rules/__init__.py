"""House rules, for games that have a `RuleBook`: proposals, disputes, and a human Dealer's rulings.

The rest of the table consults them only through `engine.table.hooks`.
"""
