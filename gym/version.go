package gym

// Version is the version of both the Go module and the Python package, whose build reads it from here.
const Version = "0.2.0"
