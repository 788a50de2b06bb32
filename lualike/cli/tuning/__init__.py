"""`lualike minimize` and `lualike maximize`: tune the arguments of a program.

tune.py          the command
program.py       the program as an objective
template.py      its command line
child.py         its process; signals.py ends it at a Ctrl-C
output.py        its last line, which is a costline.py or has measurements.py
provenance.py    refuses costs that cannot be compared with the earlier ones
fail_fast.py     stops a program that never works
"""
