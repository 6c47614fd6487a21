import matplotlib.pyplot as plt
import pandas as pd

active = pd.read_csv("cohorts.csv").pivot(index="cohort", columns="month", values="active")
shares = active.div(active[0], axis="index")

figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", gid="cells")
for row, cohort in enumerate(shares.index):
    for month, share in shares.loc[cohort].dropna().items():
        colour = "white" if share > 0.65 else "black"
        axes.text(month, row, f"{share:.0%}", ha="center", va="center", color=colour)
axes.set_xticks(shares.columns)
axes.set_yticks(range(len(shares)), shares.index)
axes.set(title="Retention by cohort", xlabel="Months since sign-up")
axes.spines[:].set_visible(False)
