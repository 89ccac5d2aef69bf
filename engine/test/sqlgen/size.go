package sqlgen

// mostRows is the most that a query could give if all its joins matched every pair. CTEs that are joined with
// themselves square their rows, and two of them in one another would run for days.
const mostRows = 1e7

// reading returns the name of a table, or a CTE, that may have so many rows.
func reading(name string, rows float64) *piece {
	return &piece{parts: []any{name}, rows: max(1, rows)}
}

// rowBound multiplies the rows of all that p reads, but adds the sides of a set operation.
// A CTE counts where it is used.
func (p *piece) rowBound() float64 {
	if p.rows > 0 {
		return p.rows
	}
	product, sum := 1.0, 0.0
	for _, child := range p.children() {
		rows := child.rowBound()
		product *= rows
		sum += rows
	}
	if p.isSetOperation {
		return sum
	}
	return product
}

// define returns a CTE's definition, which gives no rows where it stands.
func define(cte *piece) *piece { return &piece{parts: []any{cte}, rows: 1} }
