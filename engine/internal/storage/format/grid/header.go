package grid

import (
	"slices"
	"strconv"
)

// role is what the first row of a table seems to be.
type role uint8

const (
	data    role = iota
	unclear      // as likely the one as the other
	assumed      // a header as far as one can tell: it is all words, but so are the rows
	proven       // a header, unlike the values below it
)

// roleOf compares a row with those below it, in the columns that hold no words.
func roleOf(first Row, below []Row) role {
	var alike []int // the columns in which it could be one of the values
	unlike, typed, unnamed := false, false, false
	for c, cell := range first.Cells {
		kind := kindOf(below, c)
		typed = typed || cell.Kind > Word
		switch {
		case kind <= Word:
		case cell.Kind < Word:
			unnamed = unnamed || c > 0 // an index often has no name
		case cell.Kind == kind:
			alike = append(alike, c)
		default:
			unlike = true
		}
	}
	switch {
	case alike != nil:
		return roleOfNumbers(first, below, alike, unlike)
	case unlike:
		return proven
	case !typed && !unnamed:
		return assumed
	case len(below) == 0:
		return data
	default:
		return unclear
	}
}

// roleOfNumbers tells the labels of a pivoted table, such as 2022 and 2023, from a row of values.
func roleOfNumbers(first Row, below []Row, columns []int, alsoWords bool) role {
	labels := integers(first, columns)
	rowsOfYears := 0
	for _, row := range below {
		if areYears(integers(row, columns)) {
			rowsOfYears++
		}
	}
	years := areYears(labels) && 2*rowsOfYears < len(below)
	next := integers(below[0], columns)
	switch {
	case years && (alsoWords || evenlySpaced(labels)):
		return proven
	case years, alsoWords, counts(labels) && !evenlySpaced(next):
		return unclear
	default:
		return data
	}
}

// integers returns the values of a row in some columns, or nil unless all are whole numbers.
func integers(row Row, columns []int) []int {
	values := make([]int, len(columns))
	for i, c := range columns {
		n, err := strconv.Atoi(row.Cell(c).Text)
		if err != nil {
			return nil
		}
		values[i] = n
	}
	return values
}

func areYears(values []int) bool {
	return values != nil && slices.Min(values) >= 1900 && slices.Max(values) <= 2100
}

// evenlySpaced reports whether two numbers are neighbours, or more rise or fall by one step.
func evenlySpaced(values []int) bool {
	if len(values) < 2 {
		return false
	}
	step := values[1] - values[0]
	for i, n := range values {
		if n != values[0]+i*step {
			return false
		}
	}
	return step == 1 || step == -1 || step != 0 && len(values) > 2
}

// counts reports whether three or more numbers go 0, 1, 2 or 1, 2, 3.
func counts(values []int) bool {
	return len(values) > 2 && evenlySpaced(values) && (values[0] == 0 || values[0] == 1) && values[1] == values[0]+1
}
