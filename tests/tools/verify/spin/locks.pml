chan take[4] = [1] of { bit };
chan grant[2] = [2] of { bit };
chan release[2] = [1] of { bit };

proctype lock(byte n) {
end:
  do
  :: take[2 * n] ? _ -> grant[0] ! 1; release[n] ? _
  :: take[2 * n + 1] ? _ -> grant[1] ! 1; release[n] ? _
  od
}
proctype user(byte n) {
  byte first = BROKEN * n;
  take[2 * first + n] ! 1; grant[n] ? _;
  take[2 * (1 - first) + n] ! 1; grant[n] ? _;
  release[0] ! 1; release[1] ! 1
}
init { atomic { run lock(0); run lock(1); run user(0); run user(1) } }
