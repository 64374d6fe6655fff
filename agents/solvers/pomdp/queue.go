package pomdp

import "container/heap"

// queue gives its most urgent item first.
type queue[T any] []queued[T]

type queued[T any] struct {
	item    T
	urgency float64
}

func (q queue[T]) Len() int           { return len(q) }
func (q queue[T]) Less(i, j int) bool { return q[i].urgency > q[j].urgency }
func (q queue[T]) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }

// Push and Pop are for package heap. They carry no item, which would have to be boxed.
func (q *queue[T]) Push(any) {}

func (q *queue[T]) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *queue[T]) push(item T, urgency float64) {
	*q = append(*q, queued[T]{item, urgency})
	heap.Push(q, nil)
}

func (q *queue[T]) pop() (item T, urgency float64) {
	first := (*q)[0]
	heap.Pop(q)
	return first.item, first.urgency
}
