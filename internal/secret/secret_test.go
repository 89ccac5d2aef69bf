package secret

import "testing"

func TestIsKey(t *testing.T) {
	for key, want := range map[string]bool{
		"kafka.sasl.PASSWORD": true, "kafka.sasl.jaas.config": true, "fs.s3a.access.key": true, "AWS_ACCESS_KEY_ID": true,
		"client_secret": true, "apiToken": true, "kafka.sasl.username": false, "primary.key": false, "": false,
	} {
		if got := IsKey(key); got != want {
			t.Errorf("IsKey(%q) = %v, want %v", key, got, want)
		}
	}
}
