import matplotlib.pyplot as plt
import pandas as pd

totals = pd.read_csv("tickets.csv").groupby("topic").tickets.sum().nlargest(8)

figure, axes = plt.subplots(figsize=(9, 4.5), layout="constrained")
bars = axes.barh(totals.index, totals, color=["tab:orange"] + ["darkgrey"] * 7)
for number, bar in enumerate(bars, 1):
    bar.set_gid(f"bar-{number}")
axes.bar_label(bars, padding=4)
axes.invert_yaxis()
axes.margins(x=0.12)
axes.set_xticks([])
axes.spines[["top", "right", "bottom"]].set_visible(False)
figure.suptitle("What customers asked about", fontsize=15, fontweight="bold")
