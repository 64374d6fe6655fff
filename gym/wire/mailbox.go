package wire

// Mailbox describes memory that a private server shares with its client, so that a step
// need not cross the socket. Offsets are from the start of the file at Path.
//
// The client writes a step request at Request, then twice its id at Posted. While
// Polling is 1, the server will find it, write the reply at Reply, and then the id at
// Answered. Otherwise, or when it tires of waiting, the client adds 1 to Posted and sends
// a header with VerbRing, to which the server replies once that id is answered.
type Mailbox struct {
	Path     string `json:"path"`
	Size     int    `json:"size"`
	Posted   int    `json:"posted"`
	Answered int    `json:"answered"`
	Polling  int    `json:"polling"`
	Request  int    `json:"request"`
	Reply    int    `json:"reply"`
}

// NewMailbox lays out a mailbox for messages of the given sizes. No cache line has two writers.
func NewMailbox(request, reply int) Mailbox {
	const line = 128
	m := Mailbox{Posted: 0, Request: 8, Size: 8 + request}
	m.Answered = (m.Size + line - 1) &^ (line - 1)
	m.Polling, m.Reply = m.Answered+4, m.Answered+16
	m.Size = m.Reply + reply
	return m
}
