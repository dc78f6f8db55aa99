package web

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/recording/segment"
)

type (
	startRequest struct {
		Name string `json:"name"`
		// Time is the client's date, for a board that has no clock.
		Time time.Time `json:"time"`
	}
	markRequest struct {
		Text string `json:"text"`
	}
)

func (s *server) start(w http.ResponseWriter, r *http.Request) {
	if request, ok := decode[startRequest](w, r); ok {
		s.answer(w, s.Recorder.Start(request.Name, request.Time))
	}
}

func (s *server) stop(w http.ResponseWriter, _ *http.Request) { s.answer(w, s.Recorder.Stop()) }

func (s *server) mark(w http.ResponseWriter, r *http.Request) {
	if request, ok := decode[markRequest](w, r); ok {
		s.answer(w, s.Recorder.Mark(request.Text))
	}
}

// decode reads a body, which may be empty, or else refuses it.
func decode[Request startRequest | markRequest](w http.ResponseWriter, r *http.Request) (request Request, ok bool) {
	body, err := io.ReadAll(r.Body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("a request's body may be at most %d bytes", maxBodyBytes))
		return request, false
	}
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&request)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, fmt.Errorf("the body is not the JSON object expected: %w", err))
	}
	return request, err == nil
}

// answer reports how the recorder took a command.
func (s *server) answer(w http.ResponseWriter, err error) {
	switch {
	case err == nil:
		reply(w, http.StatusOK, s.Recorder.Status())
	case errors.Is(err, recorder.ErrRecording), errors.Is(err, recorder.ErrNotRecording):
		refuse(w, http.StatusConflict, err)
	case errors.Is(err, recorder.ErrBusy), errors.Is(err, recorder.ErrEnded):
		refuse(w, http.StatusServiceUnavailable, err)
	default:
		refuse(w, http.StatusBadRequest, err)
	}
}

func (s *server) list(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, append([]recorder.Entry{}, s.Recorder.List()...))
}

// download sends a recording's folder as a zip archive. Only a listed name gets near a path.
func (s *server) download(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.PathValue("archive"), ".zip")
	if !slices.ContainsFunc(s.Recorder.List(), func(e recorder.Entry) bool { return e.Name == name }) {
		refuse(w, http.StatusNotFound, fmt.Errorf("no recording is called %q", name))
		return
	}
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".zip"}))
	if err := writeArchive(patientWriter{w}, s.RecordDir, name); err != nil {
		s.Log.Warn("a download was cut short", zap.String("recording", name), zap.Error(err))
		panic(http.ErrAbortHandler) // the only way to tell the client that this is not the end
	}
}

func writeArchive(w io.Writer, dir, name string) error {
	files, err := segment.List(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	for _, file := range files {
		if err := addSegment(archive, dir, name+"/"+filepath.Base(file.Path)); err != nil {
			return err
		}
	}
	return archive.Close()
}

// addSegment stores a file as it is, being compressed already. It follows no link out of dir.
func addSegment(archive *zip.Writer, dir, path string) error {
	file, err := os.OpenInRoot(dir, path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Store, Modified: info.ModTime()})
	if err != nil {
		return err
	}
	_, err = io.CopyN(entry, file, info.Size())
	return err
}
