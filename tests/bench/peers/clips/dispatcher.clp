; As shapes/dispatcher.mas, but a worker is only a rule, and no message is sent.
(defrule assign ?job <- (job ?) ?idle <- (idle ?w) => (retract ?job ?idle) (assert (working ?w)))
(defrule back (declare (salience -1)) ?working <- (working ?w) => (retract ?working) (assert (idle ?w)))
(defrule over (declare (salience -2)) (idle 1) (not (job ?)) => (bind ?*ok* TRUE))

(deffunction prepare ()
  (loop-for-count (?j 1 ?*n*) (assert (job ?j)))
  (assert (idle 1) (idle 2) (idle 3)))
