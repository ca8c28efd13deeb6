// The zoomable card. Whatever is drawn over it is in millimetres, so marks line up at any resolution.

const MARGIN = 12;
const TAP_PIXELS = 6;
const MOST_PIXELS_A_MM = 60;

export class Viewer {
  /** Called with a point on the card. */
  onTap = () => {};
  /** While this is set, a drag draws a box: it is called with two corners, and whether the drag has ended. */
  onBox = null;
  /** A card is laid on its side where that shows it larger. */
  turned = false;

  #stage; #picture; #layer;
  #size = { width: 1, height: 1 };
  #matrix = new DOMMatrix();
  #whole = 1;
  #pointers = new Map();
  #press = null;

  constructor(stage, picture, layer) {
    [this.#stage, this.#picture, this.#layer] = [stage, picture, layer];
    stage.addEventListener("pointerdown", (event) => this.#down(event));
    stage.addEventListener("pointermove", (event) => this.#move(event));
    stage.addEventListener("pointerup", (event) => this.#up(event));
    stage.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    stage.addEventListener("dblclick", (event) => this.zoom(2.5, this.#on(event)));
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.#on(event));
    }, { passive: false });
    new ResizeObserver(() => this.#scale <= this.#whole * 1.001 && this.fit()).observe(stage);
  }

  show(image, size) {
    this.#picture.replaceChildren(image ?? "");
    this.#size = size ?? this.#size;
    this.fit();
  }

  fit() {
    const { width, height } = this.#size;
    const [across, down] = [this.#stage.clientWidth - 2 * MARGIN, this.#stage.clientHeight - 2 * MARGIN];
    const [upright, sideways] = [Math.min(across / width, down / height), Math.min(across / height, down / width)];
    if (upright <= 0) return;
    this.turned = sideways > 1.15 * upright;
    this.#whole = this.turned ? sideways : upright;
    const { x, y } = this.#middle;
    this.#place(new DOMMatrix().translate(x, y).scale(this.#whole).rotate(this.turned ? -90 : 0).translate(-width / 2, -height / 2));
  }

  zoom(factor, about = this.#middle) {
    const by = Math.min(factor, MOST_PIXELS_A_MM / this.#scale);
    if (this.#scale * by <= this.#whole) return this.fit();
    this.#place(new DOMMatrix().scale(by, by, 1, about.x, about.y).multiply(this.#matrix));
  }

  /** By pixels, but never so far that the card leaves the middle of the view. */
  pan(x, y) {
    const moved = new DOMMatrix().translate(x, y).multiply(this.#matrix);
    const under = moved.inverse().transformPoint(this.#middle);
    const kept = this.#within(under);
    this.#place(moved.translate(under.x - kept.x, under.y - kept.y));
  }

  /** Bring a point of the card to the middle, if it is out of sight. */
  reveal(point) {
    const [at, middle] = [this.#matrix.transformPoint(point), this.#middle];
    if (this.#scale <= this.#whole * 1.001) return;
    if (Math.abs(at.x - middle.x) > 0.8 * middle.x || Math.abs(at.y - middle.y) > 0.8 * middle.y) this.pan(middle.x - at.x, middle.y - at.y);
  }

  /** Two opposite corners of the part of the card that is in view. */
  get inView() {
    return [{ x: 0, y: 0 }, { x: this.#stage.clientWidth, y: this.#stage.clientHeight }].map((corner) => this.#onCard(corner));
  }

  get #scale() { return Math.hypot(this.#matrix.a, this.#matrix.b); }
  get #middle() { return { x: this.#stage.clientWidth / 2, y: this.#stage.clientHeight / 2 }; }

  #within({ x, y }) {
    return { x: Math.min(Math.max(x, 0), this.#size.width), y: Math.min(Math.max(y, 0), this.#size.height) };
  }

  #onCard(point) { return this.#within(this.#matrix.inverse().transformPoint(point)); }

  #on(event) {
    const { left, top } = this.#stage.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  #place(matrix) {
    this.#matrix = matrix;
    this.#layer.setAttribute("transform", matrix);
    const image = this.#picture.firstElementChild;
    if (image) image.style.transform = matrix.scale(this.#size.width / image.naturalWidth, this.#size.height / image.naturalHeight);
  }

  #down(event) {
    if (event.button) return;
    this.#stage.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#on(event));
    this.#press = this.#pointers.size === 1 ? { at: this.#on(event), dragged: false } : null;
  }

  #move(event) {
    const [from, to] = [this.#pointers.get(event.pointerId), this.#on(event)];
    if (!from) return;
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const other = [...this.#pointers.values()].find((point) => point !== from);
    this.#pointers.set(event.pointerId, to);
    if (this.#press) this.#press.dragged ||= apart(this.#press.at, to) > TAP_PIXELS;
    if (other) this.zoom(apart(to, other) / (apart(from, other) || 1), other);
    else if (!this.onBox || !this.#press) this.pan(to.x - from.x, to.y - from.y);
    else if (this.#press.dragged) this.onBox(this.#onCard(this.#press.at), this.#onCard(to), false);
  }

  #up(event) {
    if (!this.#pointers.delete(event.pointerId) || !this.#press) return;
    const at = this.#onCard(this.#on(event));
    if (this.#press.dragged) this.onBox?.(this.#onCard(this.#press.at), at, true);
    else this.onTap(at);
    this.#press = null;
  }
}
