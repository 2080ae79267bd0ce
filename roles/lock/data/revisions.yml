---
# What each revision of the lock changed for an unchanged inventory, so that `verify` can name the release as the cause.
# A lock that states no revision has revision 1. experiments/N holds the shipped experiments that revision N locked.
#
# A correction has the `names` of what it changed, with * for anything, and says `what` changed. It explains a value
# that is derived or absent on each side, or is one of the constants under `was` in the lock and under `now` here.
lock_revisions:
  2: []
