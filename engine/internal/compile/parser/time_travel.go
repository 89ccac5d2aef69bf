package parser

import (
	"regexp"
	"time"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/plan"
)

// timeTravel reads whichever of AS OF and @ is present. It returns nil if neither is.
func (b *builder) timeTravel(t g.ITimeTravelContext, suffix g.IVersionSuffixContext) *plan.TimeTravel {
	switch {
	case suffix != nil:
		return b.versionSuffix(suffix)
	case t == nil:
		return nil
	}
	isVersion := t.VERSION() != nil || t.SYSTEM_VERSION() != nil
	return &plan.TimeTravel{Origin: b.at(t), IsVersion: isVersion, Value: b.operand(t.Operand())}
}

var (
	suffixVersion   = regexp.MustCompile(`^@[vV](\d+)$`)
	suffixTimestamp = regexp.MustCompile(`^@(\d{14})(\d{3})$`)
)

func (b *builder) versionSuffix(t g.IVersionSuffixContext) *plan.TimeTravel {
	written := b.Original(t)
	if m := suffixVersion.FindStringSubmatch(written); m != nil {
		return &plan.TimeTravel{Origin: b.at(t), IsVersion: true, Value: text(m[1])}
	}
	if m := suffixTimestamp.FindStringSubmatch(written); m != nil {
		if moment, err := time.Parse("20060102150405", m[1]); err == nil {
			return &plan.TimeTravel{Origin: b.at(t), Value: text(moment.Format(time.DateTime) + "." + m[2])}
		}
	}
	b.Reject(t, "PARSE_SYNTAX_ERROR", "After @ comes a version, as in @v3, or a time, as yyyyMMddHHmmssSSS.")
	return nil
}
