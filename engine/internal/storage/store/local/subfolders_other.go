//go:build !linux

package local

// lacksSubfolders never knows without reading the folder.
func lacksSubfolders(string) bool { return false }
