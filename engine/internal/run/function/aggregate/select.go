package aggregate

import (
	"math/rand/v2"

	"matchbook/engine/internal/data/vec"
)

// rankedRow is a row and a word that sorts as its value should.
type rankedRow struct {
	word int64
	row  int32
}

func rankedRows(values *vec.Vector, rows []int32, descending bool) []rankedRow {
	ranked := make([]rankedRow, len(rows))
	flip := -int64(vec.Bit(descending))
	for i, word := range vec.Words(new(vec.Vector).Gather(values, rows), new([]int64)) {
		ranked[i] = rankedRow{word ^ flip, rows[i]}
	}
	return ranked
}

// selectNth returns what would be rows[n] if they were sorted, in linear time. It reorders them.
func selectNth(rows []rankedRow, n int) rankedRow {
	for {
		pivot := rows[rand.IntN(len(rows))]
		less := moveForward(rows, pivot.word, false)
		if n < less {
			rows = rows[:less]
			continue
		}
		notMore := less + moveForward(rows[less:], pivot.word, true)
		if n < notMore {
			return pivot
		}
		rows = rows[notMore:]
		n -= notMore
	}
}

// moveForward puts first the rows that are below a word, or else level with it, and returns how many.
// It does not branch on them.
func moveForward(rows []rankedRow, word int64, level bool) (n int) {
	for i, row := range rows {
		rows[i] = rows[n]
		rows[n] = row
		if level {
			n += vec.Bit(row.word == word)
		} else {
			n += vec.Bit(row.word < word)
		}
	}
	return n
}
