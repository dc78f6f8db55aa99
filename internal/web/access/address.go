package access

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// IsLoopback reports whether a host, without a port, can only mean this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Origins returns the URLs at which a listener can be reached. Wireless
// interfaces come first, since that is how a phone gets in, and loopback last.
func Origins(listener *net.TCPAddr) []string {
	origin := func(ip net.IP) string { return "http://" + net.JoinHostPort(ip.String(), strconv.Itoa(listener.Port)) }
	if !listener.IP.IsUnspecified() {
		return []string{origin(listener.IP)}
	}
	var wireless, wired []string
	interfaces, _ := net.Interfaces() // without them there is still loopback
	for _, link := range interfaces {
		addresses, _ := link.Addrs()
		for _, address := range addresses {
			network, ok := address.(*net.IPNet)
			switch {
			case !ok || link.Flags&net.FlagRunning == 0 || !network.IP.IsGlobalUnicast():
			case strings.HasPrefix(link.Name, "wl"):
				wireless = append(wireless, origin(network.IP))
			default:
				wired = append(wired, origin(network.IP))
			}
		}
	}
	return slices.Concat(wireless, wired, []string{origin(net.IPv4(127, 0, 0, 1))})
}

// Link returns the URL that lets a browser in.
func Link(origin, token string) string { return origin + "/?" + TokenParameter + "=" + token }
