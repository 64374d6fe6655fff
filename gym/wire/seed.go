package wire

import (
	"bytes"
	"encoding/json"
	"math/big"

	"github.com/peekgym/peekgym/gym"
)

const maxSeedDigits = 1000

// ResetArguments are a reset's arguments. They are also the body of a binary reset.
type ResetArguments struct {
	Seed    Seed    `json:"seed,omitzero"`
	Mask    Mask    `json:"mask,omitempty"`
	Options Options `json:"options,omitempty"`
}

// Arguments is the wire's form of a reset.
func Arguments(how gym.Reset) ResetArguments {
	return ResetArguments{Seed{how.Seed, how.Seeds}, how.Mask, how.Options}
}

// How is the engine's form of a reset.
func (a ResetArguments) How() gym.Reset {
	return gym.Reset{Seed: a.Seed.First, Seeds: a.Seed.Each, Mask: a.Mask, Options: a.Options}
}

// Mask is a list of booleans in which null is an error, not false.
type Mask []bool

// UnmarshalJSON implements json.Unmarshaler.
func (m *Mask) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, (*[]bool)(m)) != nil || *m != nil && bytes.Contains(text, []byte("null")) {
		return gym.Errorf(gym.BadReset, "mask must be a list of true and false").In("mask")
	}
	return nil
}

// Seed is one seed, or a list with a seed or null for each lane. Seeds stay exact at
// any size. They may be strings of digits, for languages whose numbers are floats.
type Seed struct {
	First *big.Int
	Each  []*big.Int
}

// MarshalJSON implements json.Marshaler.
func (s Seed) MarshalJSON() ([]byte, error) {
	if s.Each == nil {
		return json.Marshal(s.First)
	}
	if s.First != nil {
		return nil, gym.Errorf(gym.BadReset, "give one seed or a seed for each lane, not both").In("seed")
	}
	return json.Marshal(s.Each)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Seed) UnmarshalJSON(text []byte) (err error) {
	if text[0] != '[' {
		s.First, err = parseSeed(text)
		return err
	}
	if bytes.Count(text, []byte{','}) >= gym.MaxLanes {
		return gym.Errorf(gym.BadReset, "there are more seeds than a batch can have lanes").In("seed")
	}
	var items []json.RawMessage
	if err := json.Unmarshal(text, &items); err != nil {
		return err
	}
	s.Each = make([]*big.Int, len(items))
	for lane, item := range items {
		if s.Each[lane], err = parseSeed(item); err != nil {
			return gym.AsError(err, gym.BadReset).At(lane)
		}
	}
	return nil
}

func parseSeed(text []byte) (*big.Int, error) {
	if string(text) == "null" {
		return nil, nil
	}
	if digits := bytes.Trim(text, `"`); len(digits) <= maxSeedDigits {
		if seed, ok := new(big.Int).SetString(string(digits), 10); ok {
			return seed, nil
		}
	}
	return nil, gym.Errorf(gym.BadReset, "a seed must be a whole number of at most %d digits, not %.40s",
		maxSeedDigits, text).In("seed")
}
