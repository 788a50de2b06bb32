"""`lualike ask` and `lualike tell`: a search whose evaluations happen elsewhere, and come back in a sheet.

ask_tell.py  the two commands
entries.py   a sheet's rows as trials
numerals.py  its numbers, with a decimal point or a decimal comma
"""
