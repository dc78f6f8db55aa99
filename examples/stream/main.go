// Stream follows a daemon's estimates, and adds up the yaw rate to a heading.
//
//	go run ./examples/stream http://127.0.0.1:9361
//
// A daemon that is not on loopback needs its token in $OMMATID_TOKEN.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

// frame holds the fields of a line that this program needs.
type frame struct {
	TimeS  float64 `json:"t_s"`
	YawDPS float64 `json:"yaw_dps"`
	Valid  bool    `json:"valid"`
}

// longestStepS is the longest gap across which a rate is taken to have held.
const longestStepS = 0.02

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: stream URL")
	}
	if err := follow(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func follow(url string) error {
	request, err := http.NewRequest(http.MethodGet, url+"/api/v1/stream", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OMMATID_TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}

	var f, last frame
	var headingDeg float64
	for lines := json.NewDecoder(response.Body); ; last = f {
		if err := lines.Decode(&f); errors.Is(err, io.EOF) {
			return nil // the daemon has stopped
		} else if err != nil {
			return err
		}
		if stepS := f.TimeS - last.TimeS; f.Valid && stepS < longestStepS {
			headingDeg += f.YawDPS * stepS
		}
		if int(f.TimeS) != int(last.TimeS) {
			fmt.Printf("%.3f s: heading %+.1f deg\n", f.TimeS, headingDeg)
		}
	}
}
