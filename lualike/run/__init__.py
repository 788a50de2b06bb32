"""Running a method on an objective: `minimize`, `Search`, and the books that they keep.

A run's `loop` gets points from a `storage`, has `workers` evaluate them, and hands back their `outcomes`.
Behind the storage, the `driver` talks to the method and fills in the `record`, and the `goal` says which
point is `best`. A `journal` is a storage that writes everything down.
"""
