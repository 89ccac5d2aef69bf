package definition

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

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
			return nil, fmt.Errorf("the invariant of its column %s is not valid", quotePath(names(path)))
		}
		name := "invariant_of_" + strings.Join(names(path), "_")
		checks = append(checks, table.Check{Name: name, Condition: invariant.Expression.Expression})
	}
	return checks, nil
}

// checkKey returns the property that holds a constraint, or "".
func (d *draft) checkKey(name string) string {
	for key := range d.properties {
		if strings.EqualFold(key, constraintPrefix+name) {
			return key
		}
	}
	return ""
}

func (d *draft) addCheck(name, condition string) error {
	if strings.EqualFold(name, "__CHAR_VARCHAR_STRING_LENGTH_CHECK__") {
		return sqlerr.New("DELTA_INVALID_CONSTRAINT_NAME", "Delta keeps the name %s for itself.", name)
	}
	if key := d.checkKey(name); key != "" {
		return sqlerr.New("DELTA_CONSTRAINT_ALREADY_EXISTS", "The table already has a constraint %s: CHECK (%s).",
			types.QuoteName(name), d.properties[key]).WithHint("Drop it first.")
	}
	d.properties[constraintPrefix+strings.ToLower(name)] = condition
	return nil
}
