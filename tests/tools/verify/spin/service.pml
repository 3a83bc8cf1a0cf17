chan work = [1] of { bit };
chan worked = [1] of { bit };
chan question = [1] of { bit };
chan answer = [1] of { bit };
bit busy, served;

active proctype pest() { bit x; do :: work ! 1 - x; worked ? x od }
active proctype modest() { do :: !served -> question ! 1; answer ? served :: else -> break od }
/* Fairness is by process here, and by channel in Tropism, so the server is one process for each. */
active proctype worker() { do :: work ? busy -> worked ! busy od }
active proctype answerer() { do :: question ? _ -> answer ! (1 - BROKEN * busy) od }
ltl { <> served }
