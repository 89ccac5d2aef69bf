package iceberg

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/inspect"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/tree"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// selection is what a statement reads of a table. The zero selection is its current rows.
type selection struct {
	by    selectBy
	value string // a name, an id, or milliseconds since 1970

	metadataTable string
}

// selectBy is a way to name a snapshot. Those that can be the start of a selector are spelled as that.
type selectBy string

const (
	byBranch  selectBy = "branch_"
	byTag     selectBy = "tag_"
	byID      selectBy = "snapshot_id_"
	byTime    selectBy = "at_timestamp_"
	byVersion selectBy = "version" // an id, or else a name
)

var versionSelector = regexp.MustCompile(`^(?:(branch_|tag_)(.+)|(snapshot_id_|at_timestamp_)(-?\d{1,19}))$`)

func isSelector(suffix string) bool {
	return inspect.Exists(suffix) || versionSelector.MatchString(suffix)
}

// cutSelector divides path#snapshots, which is how Spark selects from a table that has only a path.
func cutSelector(location string) (path, selector string) {
	if at := strings.LastIndex(location, "#"); at >= 0 && isSelector(location[at+1:]) {
		return location[:at], location[at+1:]
	}
	return location, ""
}

func selectionOf(selector string, options map[string]string, env plan.Env) (s selection, _ error) {
	var asked []selection
	if parts := versionSelector.FindStringSubmatch(selector); parts != nil {
		asked = append(asked, selection{by: selectBy(parts[1] + parts[3]), value: parts[2] + parts[4]})
		selector = ""
	}

	o := codec.NewOptions(options)
	o.Lookup("format") // those who open the table act on it
	if branch, isGiven := o.Lookup("branch"); isGiven {
		asked = append(asked, selection{by: byBranch, value: branch})
	}
	if version, isGiven := o.Lookup(source.VersionOption); isGiven {
		asked = append(asked, selection{by: byVersion, value: version})
	}
	if written, isGiven := o.Lookup(source.TimestampOption); isGiven {
		env.Mode = plan.Try
		value, _ := cast.Value(written, types.String, types.Timestamp, env) // which gives NULL for an error
		micros, isTime := value.(int64)
		if !isTime {
			o.Refuse(source.TimestampOption, written, "a time such as 2024-07-04 09:30:00")
		}
		asked = append(asked, selection{by: byTime, value: strconv.FormatInt(datetime.FloorDiv(micros, 1000), 10)})
	}

	switch unread := o.Unread(); {
	case len(unread) > 0:
		return s, sqlerr.NotImplemented("the option %s of an Iceberg table", unread[0])
	case len(asked) > 1:
		return s, sqlerr.New("MULTIPLE_TIME_TRAVEL_SPEC", "Choose only one of a branch, a tag, a snapshot and a time.")
	case len(asked) == 1:
		s = asked[0]
	}
	s.metadataTable = strings.ToLower(selector)
	return s, o.Err()
}

// version is a snapshot of a table, with the schema that it is read by.
type version struct {
	*tree.Tree
	snapshot *metadata.Snapshot // nil if the table has never had rows
	schema   *metadata.Schema
}

// version follows Spark: a branch has the table's current columns, and any other snapshot those of its own time.
func (s selection) version(t *tree.Tree) (version, error) {
	v := version{Tree: t, snapshot: t.Current(), schema: t.Schema()}
	number, err := strconv.ParseInt(s.value, 10, 64)
	hasID := err == nil && t.Snapshot(number) != nil
	ref, isRef := t.Refs[s.value]
	switch {
	case s.by == "":
		return v, nil
	case s.by == byTime:
		v.snapshot = t.SnapshotAt(number)
		if v.snapshot == nil {
			return v, errNoSnapshotAt(t, number)
		}
	case hasID && (s.by == byID || s.by == byVersion):
		v.snapshot = t.Snapshot(number)
	case isRef && s.by != byID:
		v.snapshot = t.Snapshot(ref.SnapshotID)
		if ref.IsBranch() || s.by == byBranch {
			return v, nil
		}
	default:
		return v, sqlerr.New(noSnapshot, "%s has no snapshot, branch or tag `%s`.", t.Name, s.value).
			WithHint("Its tables snapshots and refs list those that it has.").
			Suggesting(s.value, slices.Collect(maps.Keys(t.Refs)))
	}
	v.schema = t.SchemaOf(v.snapshot)
	return v, nil
}

const noSnapshot = "ICEBERG_SNAPSHOT_NOT_FOUND"

func errNoSnapshotAt(t *tree.Tree, millis int64) error {
	return sqlerr.New(noSnapshot, "%s has no snapshot that was current at %s.",
		t.Name, cast.Text(millis*1000, types.Timestamp, t.Host.Env)).
		WithHint("Its table history lists those that have not expired.")
}
