package python

import "time"

// SetIdleLimit must be called before the first process starts.
func (w *Workers) SetIdleLimit(limit time.Duration) { w.idleLimit = limit }
