package plan

import (
	"hash/maphash"
	"math"
	"slices"
)

// ExprList is a list of expressions in which one that is Equal to another is found without a search.
// The zero value is empty.
type ExprList struct {
	exprs  []Expr
	byHash map[uint64][]int
	hashed int // how many of exprs are in byHash
}

// shortList is the length up to which searching costs less than hashing.
const shortList = 8

// ListOf returns a list of exprs, repeated ones too.
func ListOf(exprs []Expr) *ExprList { return &ExprList{exprs: slices.Clip(exprs)} }

// Exprs returns the expressions in order.
func (l *ExprList) Exprs() []Expr { return l.exprs }

// Append adds e at the end, and returns its position.
func (l *ExprList) Append(e Expr) int {
	l.exprs = append(l.exprs, e)
	return len(l.exprs) - 1
}

// Contains reports whether some expression is Equal to e.
func (l *ExprList) Contains(e Expr) bool { return l.Index(e) >= 0 }

// Index returns the position of the first expression that is Equal to e, or -1.
func (l *ExprList) Index(e Expr) int {
	if len(l.exprs) <= shortList {
		return Index(l.exprs, e)
	}
	if l.byHash == nil {
		l.byHash = make(map[uint64][]int, len(l.exprs))
	}
	for ; l.hashed < len(l.exprs); l.hashed++ {
		h := hash(l.exprs[l.hashed], hashedLevels)
		l.byHash[h] = append(l.byHash[h], l.hashed)
	}
	for _, i := range l.byHash[hash(e, hashedLevels)] {
		if Equal(l.exprs[i], e) {
			return i
		}
	}
	return -1
}

// Index returns the position of the first of exprs that is Equal to e, or -1. For many searches, use an ExprList.
func Index(exprs []Expr, e Expr) int {
	return slices.IndexFunc(exprs, func(other Expr) bool { return Equal(other, e) })
}

// Unique returns exprs without those that are Equal to an earlier one.
func Unique(exprs []Expr) []Expr {
	unique := ListOf(exprs[:0])
	for _, e := range exprs {
		if !unique.Contains(e) {
			unique.Append(e)
		}
	}
	return unique.exprs
}

// hashedLevels bounds the cost of looking up each part of a deep expression.
const hashedLevels = 32

var hashSeed = maphash.MakeSeed()

// hash is the same for expressions that are Equal. It covers so many levels below e.
func hash(e Expr, levels int) uint64 {
	var h uint64
	e = meaning(e)
	switch e := e.(type) {
	case nil:
		return 0
	case *Attribute:
		return maphash.Comparable(hashSeed, e.ID)
	case *OuterRef:
		return maphash.Comparable(hashSeed, e.Attr.ID)
	case *Literal:
		return e.Hash()
	case *Subquery:
		h = uint64(e.ID)
	case *GetField:
		h = uint64(e.Index)
	case Placeholder:
		h = uint64(e.Placeholder())
	}
	if levels == 0 {
		return h
	}
	for _, operand := range e.Children() {
		if !Commutes(e) {
			h *= 31
		}
		h += hash(operand, levels-1)
	}
	return maphash.Comparable(hashSeed, h)
}

// Hash is the same for literals that are Equal.
func (e *Literal) Hash() uint64 {
	switch v := e.Value.(type) {
	case float32:
		return hashFloat(float64(v))
	case float64:
		return hashFloat(v)
	}
	if e.T.IsNested() {
		return maphash.String(hashSeed, signature(e))
	}
	return maphash.Comparable(hashSeed, e.Value)
}

func hashFloat(x float64) uint64 {
	if math.IsNaN(x) {
		return 0
	}
	return maphash.Comparable(hashSeed, x)
}
