package server

import (
	"encoding/json"
	"io"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/vec"
)

// attach reads a model's content into memory of its own, where its arrays can be used as they lie.
func (c *connection) attach(message io.Reader) ([]byte, error) {
	c.dropAttachment()
	length := wire.AttachedLength(c.header[:])
	if length > uint64(c.MaxMessage) {
		return nil, gym.Errorf(wire.MessageTooLarge, "a message may have at most %d bytes", c.MaxMessage)
	}
	if err := c.borrow(int(length)); err != nil {
		return nil, err
	}
	content := c.roomForAttachment(int(length))
	if n, err := io.ReadFull(message, content); err != nil {
		return nil, gym.Errorf(wire.BadRequest, "the attachment has %d bytes, and its header says %d", n, length)
	}
	c.keep(len(content))
	c.attachment = content
	return c.header[:], nil
}

func (c *connection) roomForAttachment(length int) []byte {
	spare := c.spare
	c.spare = nil
	// An environment may keep this one, so it must not be much too large.
	if length <= cap(spare) && cap(spare) <= length+length/8 {
		return spare[:length]
	}
	return vec.Aligned(length)
}

// expectMoreJobs follows a job on an attachment: those who solve one model tend to solve many, each in a few milliseconds.
// Fresh memory and collections would take a third of that. What this keeps is not counted, so only a private server does it.
func (c *connection) expectMoreJobs() {
	if !c.Private || c.attachment == nil {
		return
	}
	if c.ballast == nil {
		c.ballast = make([]byte, 16<<20)
	}
	c.spare = c.attachment
}

func (c *connection) dropAttachment() {
	c.release(len(c.attachment))
	c.attachment = nil
}

// useAttachment puts the attachment in the place of a model that is given as {"attached": true, "file": name}.
func (c *connection) useAttachment(options wire.Options) error {
	const longest = 4096
	text, _ := options["model"].(json.RawMessage)
	var model struct {
		Attached bool   `json:"attached"`
		File     string `json:"file"`
	}
	if len(text) > longest || json.Unmarshal(text, &model) != nil || !model.Attached {
		return nil
	}
	if c.attachment == nil {
		return gym.Errorf(wire.BadRequest, "the model is said to be attached, but no attachment came just before this request").In("model")
	}
	options["model"] = gym.Attachment{Name: model.File, Content: c.attachment}
	return nil
}
