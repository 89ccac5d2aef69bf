package txlog

import (
	stdjson "encoding/json"
	"errors"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/json"
)

// parser reads the lines of one file. Nearly all the lines of a large log add a file, so it reads the usual form
// of those itself, several times faster than the library, which takes all others.
type parser struct {
	scanner    json.Scanner
	partitions partitionPool
}

func (p *parser) parse(line string) (action Action, _ error) {
	action.Add = p.usualAdd(line)
	if action.Add == nil {
		if err := stdjson.Unmarshal([]byte(line), &action); err != nil {
			return action, err
		}
	}
	return action, action.check()
}

func (a Action) check() error {
	lacksPath := a.Add != nil && a.Add.Path == "" || a.Remove != nil && a.Remove.Path == "" ||
		a.Change != nil && a.Change.Path == ""
	if lacksPath {
		return errors.New("an action names no file")
	}
	return nil
}

// usualAdd returns nil for any other line.
func (p *parser) usualAdd(line string) *Add {
	if !strings.HasPrefix(line, `{"add":`) {
		return nil
	}
	whole, rest, ok := p.scanner.Scan(line)
	if !ok || strings.TrimSpace(rest) != "" || whole.Len() != 1 || whole.Field("add").Kind() != json.Object {
		return nil
	}
	add := new(Add)
	for member := range whole.Field("add").Members() {
		if member.Kind() != json.Null && !p.set(add, member) {
			return nil
		}
	}
	return add
}

// set reports whether a member is one of the usual ones, with a value of the right kind.
func (p *parser) set(add *Add, member json.Value) bool {
	var err error
	switch key, kind := member.Key(), member.Kind(); {
	case key == "path" && kind == json.String:
		add.Path = strings.Clone(member.Text())
	case key == "stats" && kind == json.String:
		add.Stats = strings.Clone(member.Text())
	case key == "size" && kind == json.Integer:
		add.Size, err = strconv.ParseInt(member.Text(), 10, 64)
	case key == "modificationTime" && kind == json.Integer:
		add.ModificationTime, err = strconv.ParseInt(member.Text(), 10, 64)
	case key == "dataChange" && kind == json.Boolean:
		add.DataChange = member.Text() == "true"
	case key == "partitionValues":
		add.PartitionValues, err = p.partitions.parse(member)
	default:
		return false
	}
	return err == nil
}

// partitionPool lets the files of a partition share its values. It is by their JSON.
type partitionPool struct {
	known map[string]PartitionValues
	text  []byte
}

func (p *partitionPool) parse(object json.Value) (values PartitionValues, _ error) {
	p.text = object.Append(p.text[:0])
	if known, isKnown := p.known[string(p.text)]; isKnown {
		return known, nil
	}
	if err := stdjson.Unmarshal(p.text, &values); err != nil {
		return nil, err
	}
	if p.known == nil {
		p.known = map[string]PartitionValues{}
	}
	p.known[string(p.text)] = values
	return values, nil
}
