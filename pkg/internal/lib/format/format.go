// Package format numbers the versions of the manifest.
//
// A release that reads, watches or judges something new marks it with the version
// that first covers it, in a field named Since. Under an older manifest such a
// thing gives one outdated-manifest warning, so that upgrading permgate fails no repository.
package format

// Version is a version of the manifest. As a Since, the zero value means every version.
type Version int

// The versions.
const (
	V1 Version = iota + 1
	V2

	// Latest is the version that init and upgrade write.
	Latest = V2
)
