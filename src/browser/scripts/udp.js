// Runs in an empty page of a remote browser, before wma trusts it.

/* exported sendsUdp */

/**
 * Whether WebRTC may use UDP, which no proxy carries. If so, it finds an address of its own, or
 * tries the server and fails: that name never resolves.
 * @returns {Promise<boolean>}
 */
async function sendsUdp() {
  const DEADLINE = 20_000;

  if (!globalThis.RTCPeerConnection) return false;
  const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:wma.invalid" }] });
  /** @type {Promise<boolean>} */
  const verdict = new Promise((resolve) => {
    peer.onicecandidate = ({ candidate }) => resolve(candidate !== null);
    peer.onicecandidateerror = () => resolve(true);
    setTimeout(resolve, DEADLINE, true);
  });
  peer.createDataChannel("probe");
  await peer.setLocalDescription();
  return verdict.finally(() => peer.close());
}
