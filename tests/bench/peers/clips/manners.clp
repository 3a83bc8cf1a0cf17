; Miss Manners, as in manners.mas. CLIPS tries the newest seating first by itself.
(defrule first ?stage <- (stage first) (guest ?g ? ?)
  => (retract ?stage) (assert (seating 1 0 1 ?g yes) (path 1 ?g 1) (seatings 1) (stage find)))

(defrule find ?stage <- (stage find) (seating ?id ? ?seat ?last yes) (guest ?last ?sex ?hobby) (guest ?g ~?sex ?hobby)
  ?seatings <- (seatings ?count) (not (path ?id ?g ?)) (not (chosen ?id ?g ?hobby))
  => (retract ?stage ?seatings)
     (assert (seating (+ ?count 1) ?id (+ ?seat 1) ?g no) (path (+ ?count 1) ?g (+ ?seat 1)) (chosen ?id ?g ?hobby)
             (seatings (+ ?count 1)) (stage copy)))

(defrule copy (declare (salience 1)) (stage copy) (seating ?id ?parent ? ? no) (path ?parent ?g ?seat) (not (path ?id ?g ?))
  => (assert (path ?id ?g ?seat)))

(defrule check ?stage <- (stage copy) ?seating <- (seating ?id ?parent ?seat ?g no)
  => (retract ?stage ?seating) (assert (seating ?id ?parent ?seat ?g yes))
     (if (= ?seat ?*n*) then (bind ?*ok* (= ?id ?seat)) else (assert (stage find))))

(deffunction prepare ()
  (loop-for-count (?g 1 ?*n*) (loop-for-count (?h 0 2) (if (<> (mod (+ ?g ?h) 5) 0) then (assert (guest ?g (mod ?g 2) ?h)))))
  (assert (stage first)))
