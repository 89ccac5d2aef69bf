package metadata

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Initial returns, boxed, the value of a readable field in the files that were written before it was added.
func (f *Field) Initial() (any, error) {
	value, err := f.Type.Parse(f.InitialDefault)
	if err != nil {
		return nil, sqlerr.New("INVALID_DEFAULT_VALUE.DATA_TYPE", "The default of `%s`, %s, is not of the type %s.",
			f.Name, f.InitialDefault, f.Type.Name)
	}
	return value, nil
}

// Parse returns the boxed value of a default.
func (t *Type) Parse(written json.RawMessage) (any, error) {
	if written == nil || string(written) == "null" {
		return nil, nil
	}
	switch t.SQL.Kind {
	case types.StructKind:
		return t.parseStruct(written)
	case types.ArrayKind:
		return t.Parts[0].Type.parseAll(written)
	case types.MapKind:
		return t.parseMap(written)
	}

	text := string(written)
	if written[0] == '"' {
		_ = json.Unmarshal(written, &text) // it has been parsed once already
	}
	if t.SQL.Kind == types.BinaryKind {
		bytes, err := hex.DecodeString(text)
		return string(bytes), err
	}
	if t.SQL.Kind == types.NullKind || t.SQL.Kind == types.VariantKind {
		return nil, errors.ErrUnsupported
	}
	return cast.Value(text, types.String, t.SQL, plan.Env{Mode: plan.ANSI, ANSI: true, Zone: time.UTC})
}

// parseStruct gives the fields that are left out their own defaults.
func (t *Type) parseStruct(written json.RawMessage) (_ any, err error) {
	var byID map[string]json.RawMessage
	if err := json.Unmarshal(written, &byID); err != nil {
		return nil, err
	}
	values := make([]any, len(t.Parts))
	for i, f := range t.Parts {
		value, isGiven := byID[strconv.Itoa(int(f.ID))]
		if !isGiven {
			value = f.InitialDefault
		}
		values[i], err = f.Type.Parse(value)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (t *Type) parseAll(written json.RawMessage) (values []any, err error) {
	var items []json.RawMessage
	if err := json.Unmarshal(written, &items); err != nil {
		return nil, err
	}
	values = make([]any, len(items))
	for i, item := range items {
		values[i], err = t.Parse(item)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (t *Type) parseMap(written json.RawMessage) (any, error) {
	var entries struct{ Keys, Values json.RawMessage }
	if err := json.Unmarshal(written, &entries); err != nil {
		return nil, err
	}
	keys, err := t.Parts[0].Type.parseAll(entries.Keys)
	if err != nil {
		return nil, err
	}
	values, err := t.Parts[1].Type.parseAll(entries.Values)
	if err == nil && len(keys) != len(values) {
		err = errors.New("its keys and values do not pair up")
	}
	return vec.Map{Keys: keys, Values: values}, err
}
