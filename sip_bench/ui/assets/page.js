if (!window.sipBenchOpen) {
  window.sipBenchOpen = (href) => {
    history.pushState({}, "", href);
    dispatchEvent(new PopStateEvent("popstate"));
    document.querySelector(".stMain")?.scrollTo(0, 0);
  };

  const idle = "[data-test-script-state=notRunning]";

  // The second half of a double click, or a held key, would land on whatever the first one brought.
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const acts = ".stButton, .stFormSubmitButton, .stDownloadButton, .stPopover, a";
  const typing = "input, textarea";
  addEventListener("click", (e) => e.detail > 1 && e.target.closest(acts) && swallow(e), true);
  // A later click is harmless to the server, but carries this view's URL and would lead back here.
  const clickedAt = new WeakMap();
  addEventListener(
    "click",
    (event) => {
      const button = event.target.closest("[class*=st-key-once-] button");
      if (!button) return;
      const last = clickedAt.get(button);
      if (last && (!document.querySelector(idle) || event.timeStamp - last < 2000)) swallow(event);
      else clickedAt.set(button, event.timeStamp);
    },
    true,
  );
  addEventListener(
    "keydown",
    (e) => e.repeat && /^(\w|Enter)$/.test(e.key) && !e.target.closest(typing) && swallow(e),
    true,
  );

  // A box hands its text to the server when it loses the focus. Until then the tab keeps it, so
  // that it comes back after a reload or a step Back.
  const unkept = "[type=password], [autocomplete$=password], [autocomplete=off]";
  const boxes = `:is(.stTextArea textarea, .stTextInput input:not(${unkept}))`;
  let unsentBox;
  addEventListener("input", ({ target }) => {
    const key = target.closest(".stElementContainer")?.className.match(/st-key-(?!url-)\S+/)?.[0];
    if (!key || !target.matches(boxes)) return;
    unsentBox = target;
    sessionStorage.sipBenchUnsent = JSON.stringify([key, target.value]);
  });
  addEventListener("focusout", ({ target }) => {
    const sent = () => target.isConnected && sessionStorage.removeItem("sipBenchUnsent");
    if (target === unsentBox) setTimeout(sent);
  });
  const restore = () => {
    if (!sessionStorage.sipBenchUnsent || unsentBox?.isConnected) return;
    const [key, text] = JSON.parse(sessionStorage.sipBenchUnsent);
    const box = document.querySelector(`${idle} .${key} ${boxes}`);
    if (!box) return;
    box.select();
    box.focus();
    document.execCommand("insertText", false, text); // as if typed, or the page would not notice
  };
  const changes = { subtree: true, childList: true, attributeFilter: ["data-test-script-state"] };
  // A box that has only just been drawn would throw the text away.
  const restoreSoon = () => sessionStorage.sipBenchUnsent && setTimeout(restore, 300);
  new MutationObserver(restoreSoon).observe(document.body, changes);
  restoreSoon();

  // Streamlit's link to the page that is open would keep its parameters, and so lead nowhere.
  addEventListener(
    "click",
    (event) => {
      const link = event.target.closest("[data-testid=stSidebarNavLink][aria-current=page]");
      if (!link || !location.search || event.ctrlKey || event.metaKey || event.shiftKey) return;
      swallow(event);
      sipBenchOpen(location.pathname);
    },
    true,
  );

  // Our links, and the rows that hold one, change the view without loading the page again.
  addEventListener("click", (event) => {
    const row = getSelection().isCollapsed ? event.target.closest(".sip tr") : null;
    const link = event.target.closest(".sip a") ?? row?.querySelector("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    sipBenchOpen(link.href);
  });
}
