package field

import "github.com/ommatid/ommatid/gyro"

const (
	// A view is a lone edge if, on average, fewer than edgeDetail sites have detail along it.
	edgeDetail = 0.7
	// Real scenes pass through such views, and the filter coasts through them
	// well, so doubt starts only after edgeS. It grows over doubtS, and fades over reliefS.
	edgeS   = 0.15
	doubtS  = 0.05
	reliefS = 4e-3
	// The filter's motion along the edge decays over edgeDecayS, so that it cannot run away.
	edgeDecayS = 0.12
)

// edge notices a view that varies in one direction only. Motion along such a
// view cannot be seen, yet the filter would take the pixels' small flaws for
// texture, and be sure of a wrong rate.
type edge struct {
	heldS   float64
	doubt   float64 // from 0 to 1
	tangent gyro.Rates
}

func (e *edge) follow(w *window, t *texture, seen bool, elapsedS float64) {
	e.tangent = gyro.Rates{gyro.Yaw: -t.normal.y, gyro.Pitch: t.normal.x}
	if !seen || t.detailed > edgeDetail {
		e.heldS, e.doubt = 0, e.doubt*max(1-elapsedS/reliefS, 0)
		return
	}
	if e.heldS += elapsedS; e.heldS < edgeS {
		return
	}
	e.doubt += min(elapsedS/doubtS, 1) * (1 - e.doubt)
	decay := e.doubt * min(elapsedS/edgeDecayS, 1)
	for v := range w.n {
		pose := w.pose(v)[:]
		addScaled(pose, -decay*dot(pose, e.tangent[:]), e.tangent[:])
	}
}

// unseen returns the direction along the edge, with the doubt as its length.
func (e *edge) unseen() (direction gyro.Rates) {
	addScaled(direction[:], e.doubt, e.tangent[:])
	return direction
}
