package definition

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// readChecks returns the CHECK constraints by name, and then the invariants, which early writers put on fields.
func readChecks(schema *node, properties map[string]string) ([]table.Check, error) {
	var checks []table.Check
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if name, ok := strings.CutPrefix(strings.ToLower(key), constraintPrefix); ok {
			checks = append(checks, table.Check{Name: name, Condition: properties[key]})
		}
	}
	for n, path := range schema.all() {
		if !n.has(invariantKey) {
			continue
		}
		var invariant struct {
			Expression struct{ Expression string }
		}
		err := json.Unmarshal([]byte(n.text(invariantKey)), &invariant)
		if err != nil || invariant.Expression.Expression == "" {
			return nil, fmt.Errorf("the invariant of its column %s is not valid", spell(path))
		}
		name := "invariant_of_" + strings.Join(names(path), "_")
		checks = append(checks, table.Check{Name: name, Condition: invariant.Expression.Expression})
	}
	return checks, nil
}

// keyPrefix begins the properties that hold keys, for which the protocol has no place.
const keyPrefix = "matchbook.keys."

func readKeys(properties map[string]string) []table.Key {
	var keys []table.Key
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		if name, ok := strings.CutPrefix(property, keyPrefix); ok {
			key := table.Key{Name: name}
			if err := json.Unmarshal([]byte(properties[property]), &key); err == nil {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// constraintProperty returns the property that holds a CHECK or a key, or "".
func (d *draft) constraintProperty(name string) string {
	for key := range d.properties {
		if strings.EqualFold(key, constraintPrefix+name) || strings.EqualFold(key, keyPrefix+name) {
			return key
		}
	}
	return ""
}

func (d *draft) addConstraint(prefix, name, value string) error {
	if strings.EqualFold(name, "__CHAR_VARCHAR_STRING_LENGTH_CHECK__") {
		return sqlerr.New("DELTA_INVALID_CONSTRAINT_NAME", "Delta keeps the name %s for itself.", name)
	}
	if d.constraintProperty(name) != "" {
		return sqlerr.New("DELTA_CONSTRAINT_ALREADY_EXISTS", "The table already has a constraint %s.",
			types.QuoteName(name)).WithHint("Drop it first.")
	}
	d.properties[prefix+strings.ToLower(name)] = value
	return nil
}

func (d *draft) addCheck(name, condition string) error {
	return d.addConstraint(constraintPrefix, name, condition)
}

func (d *draft) addKey(key table.Key) error {
	key.Columns = slices.Clone(key.Columns)
	for i, name := range key.Columns {
		path, err := d.find([]string{name})
		if err != nil {
			return err
		}
		key.Columns[i] = path[0].name
	}
	isPrimary := func(k table.Key) bool { return k.Kind == "PRIMARY KEY" }
	if isPrimary(key) && slices.ContainsFunc(readKeys(d.properties), isPrimary) {
		return sqlerr.New("MULTIPLE_PRIMARY_KEYS", "A table can have only one PRIMARY KEY.")
	}
	return d.addConstraint(keyPrefix, key.Name, string(encode(key)))
}

func (d *draft) dropConstraint(name string, ifExists bool) error {
	property := d.constraintProperty(name)
	if property == "" && !ifExists {
		return sqlerr.New("DELTA_CONSTRAINT_DOES_NOT_EXIST", "The table has no constraint %s.", types.QuoteName(name))
	}
	delete(d.properties, property)
	return nil
}

// followInKeys renames a column in the keys that have it. Without a name, it drops them.
func (d *draft) followInKeys(path []string, name string) {
	for _, key := range readKeys(d.properties) {
		at := slices.Index(key.Columns, path[0])
		switch {
		case at < 0 || len(path) > 1:
		case name == "":
			delete(d.properties, keyPrefix+key.Name)
		default:
			key.Columns[at] = name
			d.properties[keyPrefix+key.Name] = string(encode(key))
		}
	}
}

// checkUnused refuses a change to a field that a CHECK or a generated column uses. Their classes end alike.
func (d *draft) checkUnused(path []*node, classEnding string) error {
	for _, check := range d.base.checks {
		if uses(check.Condition, path) {
			return sqlerr.New("DELTA_CONSTRAINT_"+classEnding, "%s cannot change, since the constraint %s uses it: %s.",
				spell(path), types.QuoteName(check.Name), check.Condition).WithHint("Drop the constraint first.")
		}
	}
	for _, column := range d.schema.parts {
		if expression := column.text(generatedKey); expression != "" && uses(expression, path) {
			return sqlerr.New("DELTA_GENERATED_COLUMNS_"+classEnding,
				"%s cannot change, since %s is generated from it: %s.",
				spell(path), types.QuoteName(column.name), expression)
		}
	}
	return nil
}

// uses reports whether an expression may read a field. One that reads an ARRAY or a MAP may read all that is in it.
func uses(expression string, path []*node) bool {
	parsed, err := parser.Parser{Context: context.Background(), Zone: time.UTC}.Expression(expression)
	if err != nil {
		return true
	}
	if at := slices.IndexFunc(path, func(n *node) bool { return !n.isField() }); at >= 0 {
		path = path[:at]
	}
	field := names(path)
	return tree.Any(parsed, func(e plan.Expr) bool {
		name, ok := e.(*plan.Name)
		return ok && (startsWith(name.Parts, field) || startsWith(field, name.Parts))
	})
}
