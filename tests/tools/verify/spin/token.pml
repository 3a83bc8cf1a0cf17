chan link[3] = [2] of { bit };
byte inside;

active [3] proctype node() {
  if
  :: _pid <= BROKEN
  :: else -> link[_pid] ? _
  fi;
  do
  :: inside++; assert(inside == 1); inside--; link[(_pid + 1) % 3] ! 1; link[_pid] ? _
  od
}
