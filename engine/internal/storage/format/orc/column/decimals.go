package column

import (
	"fmt"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
)

// decimals each have their digits and a scale of their own, since Java drops the zeros at the end of a fraction.
type decimals struct {
	flat
	digits stream.Varints
	scales stream.Integers[int32]
	// raises is by the places that a value lacks.
	raises [maxPlaces]raise

	narrow []int64
	wide   []decimal.Int128
}

// maxPlaces is a power of two, and more than 64 bits have.
const maxPlaces = 32

// raise is how digits get more places.
type raise struct {
	factor int64
	limit  int64 // what they must stay below, to fit the type and 64 bits afterwards
}

func newDecimals(f flat) *decimals {
	d := &decimals{flat: f}
	digits := min(d.t.Precision, decimal.MaxInt64Digits)
	for places := range digits + 1 {
		d.raises[places] = raise{decimal.Pow10Int64(places), decimal.Pow10Int64(digits - places)}
	}
	return d
}

func (d *decimals) open(s *Stripe) ([]stream.Seeker, error) {
	d.digits.Open(s.locate(d.node, meta.Data))
	openIntegers(&d.scales, s, d.node, meta.Secondary, signed)
	return []stream.Seeker{&d.digits, &d.scales}, nil
}

func (d *decimals) read(n int, rows []int32) (*vec.Vector, error) {
	scales, err := d.scales.Next(n)
	if err != nil {
		return nil, err
	}
	scales = keep(scales, rows)
	d.narrow = vec.Resize(d.narrow, n)
	magnitude, err := d.digits.Narrow(d.narrow)
	if err != nil {
		return nil, err
	}
	if magnitude < 0 {
		return d.readWide(n, scales, rows)
	}

	digits := keep(d.narrow, rows)
	done := d.rescale(digits, scales, magnitude)
	if done == len(digits) {
		return d.view(stream.BytesOf(digits), nil), nil
	}
	copy(vec.Values[int64](d.all.ResetAs(d.t, len(digits))), digits[:done])
	for i := done; i < len(digits) && err == nil; i++ {
		err = d.set(i, decimal.FromInt64(digits[i]), scales[i])
	}
	return &d.all, err
}

// rescale gives digits the type's scale, and returns how many it did before one that needs rounding or more bits.
func (d *decimals) rescale(digits []int64, scales []int32, magnitude int64) (done int) {
	wanted := int32(d.t.Scale)
	scales = scales[:len(digits)]
	switch {
	case magnitude < d.raises[0].limit && simd.AllBetween(scales, wanted, wanted):
		return len(digits)
	case magnitude < d.raises[wanted%maxPlaces].limit && wanted < maxPlaces && simd.AllBetween(scales, 0, wanted):
		for i, scale := range scales {
			digits[i] *= d.raises[uint32(wanted-scale)%maxPlaces].factor
		}
		return len(digits)
	}
	for i, x := range digits {
		places := uint32(wanted - scales[i])
		if places >= maxPlaces {
			return i
		}
		r := &d.raises[places]
		if x >= r.limit || x <= -r.limit {
			return i
		}
		digits[i] = x * r.factor
	}
	return len(digits)
}

func (d *decimals) readWide(n int, scales, rows []int32) (*vec.Vector, error) {
	d.wide = vec.Resize(d.wide, n)
	if err := d.digits.Wide(d.wide); err != nil {
		return nil, err
	}
	if rows == nil {
		rows = vec.Identity(n)
	}
	d.all.ResetAs(d.t, len(rows))
	for i, row := range rows {
		if err := d.set(i, d.wide[row], scales[i]); err != nil {
			return nil, err
		}
	}
	return &d.all, nil
}

func (d *decimals) set(i int, digits decimal.Int128, scale int32) error {
	const farthest = 1000 // Hive 0.11 wrote 1E+30 with a negative scale
	if scale < -farthest || scale > farthest {
		return stream.ErrCorrupt
	}
	x, fits := decimal.Convert(digits, int(scale), d.t)
	if !fits {
		return fmt.Errorf("it has a value that is too large for its type, %s", d.t.SQL())
	}
	d.all.SetDecimal(i, x)
	return nil
}

func (d *decimals) skip(n int) error {
	if err := d.scales.Skip(n); err != nil {
		return err
	}
	return d.digits.Skip(n)
}

func (d *decimals) close() {
	d.digits.Close()
	d.scales.Close()
}
