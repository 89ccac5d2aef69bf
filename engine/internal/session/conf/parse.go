package conf

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/datetime"
)

// parser checks a setting's value, and stores it in the options.
type parser func(value string, into *Options) *problem

// problem is why a value was refused: the subclass of the error, and what is wanted instead.
type problem struct{ class, wanted string }

func text(field func(*Options) *string) parser {
	return func(value string, o *Options) *problem {
		*field(o) = value
		if value == "" {
			return &problem{"REQUIREMENT", "a path or a name"}
		}
		return nil
	}
}

func boolean(field func(*Options) *bool) parser {
	return func(value string, o *Options) *problem {
		*field(o) = strings.EqualFold(value, "true")
		if !*field(o) && !strings.EqualFold(value, "false") {
			return &problem{"TYPE_MISMATCH", "true or false"}
		}
		return nil
	}
}

func integer(least, most int, field func(*Options) *int) parser {
	return func(value string, o *Options) *problem {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return &problem{"TYPE_MISMATCH", fmt.Sprintf("a whole number from %d to %d", least, most)}
		}
		*field(o) = n
		return nil
	}
}

// The rows that a table shows at a time, and scrolls through, unless the user sets a number.
const (
	autoDisplayRows = 25
	autoScrollRows  = 300
)

func parseDisplayRows(value string, o *Options) *problem {
	if strings.EqualFold(value, "auto") {
		o.DisplayRows, o.ScrollRows = autoDisplayRows, autoScrollRows
		return nil
	}
	o.ScrollRows = 0
	return integer(0, math.MaxInt32, func(o *Options) *int { return &o.DisplayRows })(value, o)
}

// pattern parses a regular expression. An empty one leaves the field nil.
func pattern(field func(*Options) **regexp.Regexp) parser {
	return func(value string, o *Options) *problem {
		if value == "" {
			return nil
		}
		compiled, err := regexp.Compile(value)
		if err != nil {
			return &problem{"TYPE_MISMATCH", "a regular expression that does not look ahead or back"}
		}
		*field(o) = compiled
		return nil
	}
}

// byteSize is Spark's spelling of a size, in which every unit is a power of 1024.
var byteSize = regexp.MustCompile(`^(-?\d+) ?([kmgtp]?)b?$`)

func size(least int64, field func(*Options) *int64) parser {
	return func(value string, o *Options) *problem {
		if parts := byteSize.FindStringSubmatch(strings.ToLower(value)); parts != nil {
			n, err := strconv.ParseInt(parts[1], 10, 64)
			shift := 10 * strings.Index(" kmgtp", parts[2])
			if err == nil && n >= least && n<<shift>>shift == n {
				*field(o) = n << shift
				return nil
			}
		}
		return &problem{"TYPE_MISMATCH", "a size such as 512m or 2g"}
	}
}

// either parses a choice of two words, and sets the field for the second.
func either(first, second string, field func(*Options) *bool) parser {
	return func(value string, o *Options) *problem {
		*field(o) = strings.EqualFold(value, second)
		if !*field(o) && !strings.EqualFold(value, first) {
			return &problem{"OUT_OF_RANGE_OF_OPTIONS", first + " or " + second}
		}
		return nil
	}
}

func parseUserMetadata(value string, o *Options) *problem {
	o.UserMetadata = value
	return nil
}

func parseTimePolicy(value string, o *Options) *problem {
	if strings.EqualFold(value, "EXCEPTION") { // which is stored with a warning
		return nil
	}
	return either("CORRECTED", "LEGACY", func(o *Options) *bool { return &o.LegacyTime })(value, o)
}

func parseZone(value string, o *Options) *problem {
	zone, err := datetime.LoadZone(value)
	if err != nil {
		return &problem{"TIME_ZONE", "a zone such as UTC, Europe/Paris or +02:00"}
	}
	o.Zone = zone
	return nil
}

func parseRules(value string, o *Options) *problem {
	for name := range strings.SplitSeq(value, ",") {
		name = strings.TrimSpace(name[strings.LastIndexByte(name, '.')+1:])
		if name != "" {
			o.ExcludedRules = append(o.ExcludedRules, name)
		}
	}
	return nil
}
