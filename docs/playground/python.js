// Fetching Python, and starting and stopping it. Whatever it sends may come from a stranger's code.
const MOST_SENT = 400_000; // far above what runner.py lets a run send

/** Fetch files, given their sizes by name, and report the bytes so far and in all. */
export async function download(sizes, report) {
  let [loaded, failed] = [0, false];
  const total = Object.values(sizes).reduce((a, b) => a + b);
  const one = async (name) => {
    const response = await fetch(name, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
    const counter = new TransformStream({
      transform(chunk, stream) {
        if (!failed) report((loaded += chunk.length), total);
        stream.enqueue(chunk);
      },
    });
    return [name, await new Response(response.body.pipeThrough(counter)).blob()];
  };
  const all = Promise.all(Object.keys(sizes).map(one));
  all.catch(() => (failed = true));
  return Object.fromEntries(await all);
}

/** One interpreter. `hear` gets each message's kind, its text, and a line or a picture's name. */
export class Python {
  #frame = Object.assign(document.createElement("iframe"), { src: "sandbox.html", hidden: true });
  #channel = new MessageChannel();
  #sent = 0;

  constructor(files, hear) {
    this.#frame.sandbox = "allow-scripts";
    const hand = (given) => this.#frame.contentWindow?.postMessage(given, "*", [this.#channel.port2]);
    this.#frame.onload = () => files.then(hand, () => {}); // the page reports a failed download
    this.#channel.port1.onmessage = ({ data }) => {
      const [kind, text, about] = [data?.kind, data?.text, data?.about].map((x) => (typeof x === "object" ? "" : `${x ?? ""}`));
      this.#sent += kind === "picture" ? 10_000 + text.length / 100 : 10 + text.length;
      if (this.#sent > MOST_SENT) hear("crashed", "It sent more than the page can show.");
      else hear(kind, text, about.slice(0, 60));
    };
    document.body.append(this.#frame);
  }

  work(job) {
    this.#sent = 0;
    this.#channel.port1.postMessage(job);
  }

  end() {
    this.#channel.port1.onmessage = null;
    this.#channel.port1.close();
    this.#frame.remove(); // its worker ends with it
  }
}
