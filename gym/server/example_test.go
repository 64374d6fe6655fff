package server_test

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym/server"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	time.AfterFunc(time.Millisecond, stop)
	fmt.Println(server.New(server.Config{Catalog: envs.Catalog(), Token: "secret"}).Serve(ctx, listener))
	// Output: <nil>
}
