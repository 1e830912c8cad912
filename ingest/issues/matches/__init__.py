"""Finding the issues that are one bug by their stacks, and what people do with such a match.

What merging and regrouping need as well is one level up: `stored_matches`, `suggestions`,
`refusals` and `match_regressions`.
"""
