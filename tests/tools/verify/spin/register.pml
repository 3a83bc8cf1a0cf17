chan from_first = [1] of { byte };
chan from_second = [1] of { byte };
chan go = [1] of { bit };

active proctype first() { from_first ! 1 }
active proctype second() {
#if !BROKEN
  go ? _;
#endif
  from_second ! 2
}
active proctype store() {
  byte value;
  do
  :: from_first ? value -> go ! 1
  :: from_second ? value
  :: timeout -> break
  od;
  assert(value == 2)
}
