package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// maxHeldBytes bounds how far workers run ahead of the morsel whose turn it is.
const maxHeldBytes = 8 * vec.BatchBytes

// heldBytes counts a batch as having some size however few its rows are.
func heldBytes(b *vec.Batch) int64 { return max(b.Bytes(), maxHeldBytes/256) }

// stream passes n's rows to emit in order, one call at a time.
func (x *execution) stream(n plan.Node, d demand, emit consumer) error {
	return x.produce(n, d, inOrder(emit))
}

// inOrder returns a sink that passes batches to emit in the order of their morsels, one call at a time.
func inOrder(emit consumer) sink {
	return func(w *worker) consumer {
		var early []*vec.Batch
		w.afterMorsel = func() error {
			batches := early
			early = nil
			return w.finish(batches, emit)
		}

		return bounded(vec.BatchBytes, func(b *vec.Batch) error {
			if !w.awaitRoom() {
				if w.failed.Load() {
					return ErrStop
				}
				early = append(early, w.hold(b))
				return nil
			}

			batches := early
			early = nil
			if err := w.release(batches, emit); err != nil {
				return err
			}
			return emit(b)
		})
	}
}

// awaitRoom waits until it is this worker's turn, which it reports, or it may hold one more batch.
func (w *worker) awaitRoom() (isTurn bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for w.head != w.morsel && w.held >= maxHeldBytes && !w.failed.Load() {
		w.turn.Wait()
	}
	return w.head == w.morsel
}

// hold returns a copy of a batch that must wait for its turn.
func (w *worker) hold(b *vec.Batch) *vec.Batch {
	b = b.Clone()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.held += heldBytes(b)
	return b
}

// release emits batches that were held.
func (w *worker) release(batches []*vec.Batch, emit consumer) error {
	if len(batches) == 0 {
		return nil
	}
	var bytes int64
	for _, b := range batches {
		bytes += heldBytes(b)
		if err := emit(b); err != nil {
			return err
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.held -= bytes
	w.turn.Broadcast()
	return nil
}

// finish ends the worker's morsel. If it is the head, the worker goes on to emit the finished ones after it.
func (w *worker) finish(batches []*vec.Batch, emit consumer) error {
	w.mutex.Lock()
	if w.head != w.morsel {
		if w.waiting == nil {
			w.waiting = map[int][]*vec.Batch{}
		}
		w.waiting[w.morsel] = batches
		w.mutex.Unlock()
		return nil
	}
	for more := true; more; {
		w.mutex.Unlock()
		if err := w.release(batches, emit); err != nil {
			return err
		}
		w.mutex.Lock()
		w.head++
		batches, more = w.waiting[w.head]
		delete(w.waiting, w.head)
	}
	w.turn.Broadcast()
	w.mutex.Unlock()
	return nil
}
