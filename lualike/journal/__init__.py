"""The journal: one line of JSON for each evaluation. docs/running.md gives the format.

`file` keeps the bytes safe, `codec` says what they mean, and `replay` rebuilds a search from them.
"""
