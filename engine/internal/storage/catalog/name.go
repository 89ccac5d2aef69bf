package catalog

import (
	"regexp"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// The names that Spark gives to the one catalog and to its two built-in databases.
const (
	SessionCatalog  = "spark_catalog"
	DefaultDatabase = "default"
	GlobalTemporary = "global_temp"
)

// Name identifies a table, a view or a function, in lower case. A temporary one has no Database.
type Name struct {
	Database string `json:"database"`
	Object   string `json:"object"`
}

// Temporary returns the name of a temporary object.
func Temporary(object string) Name { return Name{Object: strings.ToLower(object)} }

// Qualify returns the stored object that parts name when database is the current one.
func Qualify(parts []string, database string) (Name, error) {
	last := len(parts) - 1
	database, err := DatabaseName(parts[:last], database)
	return Name{Database: database, Object: strings.ToLower(parts[last])}, err
}

// DatabaseName returns the database that parts name, which is current if they name none.
func DatabaseName(parts []string, current string) (string, error) {
	if len(parts) > 0 && strings.EqualFold(parts[0], SessionCatalog) {
		parts = parts[1:]
	}
	switch len(parts) {
	case 0:
		return current, nil
	case 1:
		return strings.ToLower(parts[0]), nil
	default:
		return "", sqlerr.New("REQUIRES_SINGLE_PART_NAMESPACE", "A database's name has one part, but `%s` has %d.", strings.Join(parts, "."), len(parts))
	}
}

// IsTemporary reports whether the object lasts only as long as the session.
func (n Name) IsTemporary() bool { return n.Database == "" || n.Database == GlobalTemporary }

// Parts returns the name as qualified as it can be.
func (n Name) Parts() []string {
	switch n.Database {
	case "":
		return []string{n.Object}
	case GlobalTemporary:
		return []string{n.Database, n.Object}
	default:
		return []string{SessionCatalog, n.Database, n.Object}
	}
}

// String spells the name as SQL, without its catalog.
func (n Name) String() string {
	if n.Database == "" {
		return types.QuoteName(n.Object)
	}
	return types.QuoteName(n.Database) + "." + types.QuoteName(n.Object)
}

// storable matches the names that Spark allows in its catalog, which are also safe as the names of files.
var storable = regexp.MustCompile(`^\w{1,200}$`)

// CheckStorable reports an error unless a database, or an object in one, may have this name.
func CheckStorable(name string) error {
	if !storable.MatchString(name) {
		return sqlerr.New("INVALID_SCHEMA_OR_RELATION_NAME", "`%s` cannot be stored: a name has at most 200 letters, digits and underscores.", name)
	}
	return nil
}
