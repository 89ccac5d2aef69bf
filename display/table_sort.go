package display

import (
	"cmp"
	_ "embed"
	"html"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/types"
)

// sortOnClick is a table's click handler. It turns a column ascending, descending, and back as it was.
//
//go:embed sort.js
var sortOnClick string

// sortHandlers returns the attributes that make a table sortable. Where scripts do not run they
// are removed, and nothing is left to suggest a click.
func (t table) sortHandlers() string {
	if len(t.rows) < 2 {
		return ""
	}
	return ` onclick="` + html.EscapeString(sortOnClick) + `"` +
		` onmouseover="event.target.closest('th[data-ranks]')?.style.setProperty('cursor', 'pointer')"`
}

// ranks returns an attribute with each row's place in a column's order, or "" if the text of its
// values does not tell that order. A script could not work it out: its numbers lack a BIGINT's digits.
func (t table) ranks(column int) string {
	kind := t.columns[column].Type
	sortsAsShown := kind.IsNumeric() || kind.IsDatetime() ||
		kind.Kind == types.StringKind || kind.Kind == types.BooleanKind
	if len(t.rows) < 2 || !sortsAsShown {
		return ""
	}

	keys := make([]sortKey, len(t.rows))
	for i, row := range t.rows {
		keys[i] = newSortKey(row[column], kind.IsNumeric())
	}
	sorted := slices.SortedFunc(slices.Values(keys), sortKey.compare)
	ranks := make([]string, len(keys))
	for i, key := range keys {
		rank, _ := slices.BinarySearchFunc(sorted, key, sortKey.compare)
		ranks[i] = strconv.Itoa(rank)
	}
	return ` data-ranks="` + strings.Join(ranks, " ") + `"`
}

// sortKey orders values as Spark does: NULL first, and NaN after every number.
type sortKey struct {
	class  int
	number *big.Float
	text   string
}

// numberPrecision is enough bits to tell any two DECIMAL values apart.
const numberPrecision = 160

func newSortKey(value backend.Cell, isNumeric bool) sortKey {
	if value.Null {
		return sortKey{class: -1}
	}
	if isNumeric {
		text := strings.Replace(value.Text, "Infinity", "Inf", 1)
		if n, ok := new(big.Float).SetPrec(numberPrecision).SetString(text); ok {
			return sortKey{number: n}
		}
	}
	return sortKey{class: 1, text: value.Text}
}

func (k sortKey) compare(other sortKey) int {
	if k.number != nil && other.number != nil {
		return k.number.Cmp(other.number)
	}
	return cmp.Or(k.class-other.class, cmp.Compare(k.text, other.text))
}
