package sqlgen

import "slices"

// Shrink makes q as short as it can while stillFails holds of it. Some of the queries that
// it tries name a column that is gone, and stillFails must not take that error for the failure.
func (q *Query) Shrink(stillFails func() bool) {
	tried := map[string]bool{}
	improve := func(p *piece) bool {
		original := *p
		length := len(q.String())
		for _, replacement := range q.replacements(p) {
			*p = *replacement
			if text := q.String(); len(text) < length && !tried[text] {
				tried[text] = true
				if stillFails() {
					return true
				}
			}
			*p = original
		}
		return false
	}

	for improved := true; improved; {
		improved = false
		pieces := q.pieces()
		for i := 0; i < len(pieces); i++ {
			for improve(pieces[i]) {
				improved = true
				pieces = q.pieces()
				i = min(i, len(pieces)-1)
			}
		}
	}
}

func (q *Query) pieces() []*piece { return append([]*piece{q.root}, q.root.inside()...) }

func (q *Query) replacements(p *piece) []*piece {
	found := slices.Clone(p.simpler)
	if p.kind != nil {
		found = append(found, typed(p.kind, p.kind.common[0]))
	}
	for _, inner := range p.inside() {
		if p.kind != nil && inner.kind == p.kind || p.isQuery && inner.isQuery {
			found = append(found, inner)
		}
	}
	return found
}
