package query

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// The secret of a stream or a Kafka table is stored as the reference that was written, such as ${env:PW},
// and looked up at each use.

var (
	reference        = regexp.MustCompile(`\$\{\S+?\}`)
	storedDefinition = regexp.MustCompile(`(?i)\b(stream|table)\b`)
	definingWord     = regexp.MustCompile(`(?i)^(create|replace|alter|external)$`)
)

// maskedBrace hides the brace of a reference from substitution. It is as long, so that places in the text stay.
const maskedBrace = "\x00"

// maskSecretReferences keeps the references in the secret options of a definition from being substituted.
func maskSecretReferences(sql string) string {
	if !strings.Contains(sql, "${") || !storedDefinition.MatchString(sql) {
		return sql
	}
	tokens := syntax.TokensOf(sql)
	secrets := map[string][]int{
		"stream": syntax.SecretValues(tokens, "OPTIONS"),
		"table": slices.Concat(
			syntax.OptionValues(tokens, "OPTIONS", catalog.IsKafkaSecret),
			syntax.OptionValues(tokens, "SERDEPROPERTIES", catalog.IsKafkaSecret)),
	}
	var masked strings.Builder
	var previous, defined string
	for i, token := range tokens {
		switch word := strings.ToLower(token.Text); {
		case word == ";":
			defined = ""
		case (word == "stream" || word == "table") && definingWord.MatchString(previous):
			defined = word
		case slices.Contains(secrets[defined], i):
			token.Text = strings.ReplaceAll(token.Text, "${", "$"+maskedBrace)
		}
		masked.WriteString(token.Text)
		if !token.Hidden {
			previous = token.Text
		}
	}
	// A statement that is too long has more than its tokens.
	return masked.String() + sql[min(masked.Len(), len(sql)):]
}

func unmask(sql string) string { return strings.ReplaceAll(sql, "$"+maskedBrace, "${") }

// IsDeferred reports whether an option in a stream's new definition is resolved only when it is used.
func (s *Scope) IsDeferred(key, value string) bool {
	return s.Settings.Substitute && secret.IsKey(key) && reference.MatchString(value)
}

// DeferSecrets notes which of the options that a table was just given are resolved only when it is used.
func (s *Scope) DeferSecrets(storage *catalog.Storage, written map[string]string) {
	deferred := slices.Clone(storage.Deferred)
	for _, key := range slices.Sorted(maps.Keys(written)) {
		deferred = slices.DeleteFunc(deferred, func(other string) bool { return other == key })
		if catalog.IsKafkaSecret(key) && s.IsDeferred(key, written[key]) {
			deferred = append(deferred, key)
		}
	}
	storage.Deferred = deferred
}

// resolvedOptions returns a stream's options, with the values that its references have now.
func (s *Scope) resolvedOptions(d *catalog.Stream) (map[string]string, error) {
	options := maps.Clone(d.Options)
	return options, s.resolve(options, d.Deferred, d.Name, "INVALID_STREAM_DEFINITION")
}

// resolve replaces the references in some of a definition's options. One that is not set is an error of a class.
func (s *Scope) resolve(options map[string]string, deferred []string, name catalog.Name, class string) error {
	settings := *s.Settings
	settings.Substitute = true // as it was when they were written
	for _, key := range deferred {
		for _, written := range reference.FindAllString(options[key], -1) {
			if value, _ := settings.Expand(written); value == "" || value == written { // its error comes below
				return sqlerr.New(class, "The option %s of %s refers to %s, which is not set.", key, name, written).
					WithHint("The catalog keeps the reference, not the secret. Set it in each session that needs it.")
			}
		}
		value, err := settings.Expand(options[key])
		if err != nil {
			return err
		}
		options[key] = value
	}
	return nil
}
