package feed

import "time"

const (
	// restRatio is how many times as long as a listing took an idle source waits before the next.
	restRatio = 10
	maxRest   = 10 * time.Second
)

// pace keeps the listings of an idle source to a small share of the time, however many files it has.
type pace struct{ due time.Time }

func (p *pace) isDue(now time.Time) bool { return !now.Before(p.due) || p.due.Sub(now) > maxRest }

// rest follows a listing that found nothing new.
func (p *pace) rest(began, now time.Time) { p.due = now.Add(min(restRatio*now.Sub(began), maxRest)) }
